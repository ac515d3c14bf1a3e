"""PhyloNet's commands: a table of switches, a library call and PhyloNet's layout each."""
