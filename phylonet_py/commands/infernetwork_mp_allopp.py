"""InferNetwork_MP_Allopp: the search for the fewest extra lineages among allopolyploids."""

from phylonet_py.commands.infernetwork_mp import parsimony_command
from phylonet_py.criteria.allopolyploid import AllopolyploidScorer

COMMAND = parsimony_command(AllopolyploidScorer)
