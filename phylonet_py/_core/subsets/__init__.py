"""The unrooted topologies of five tips."""
