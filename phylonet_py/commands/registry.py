"""Every command name that PhyloNet knows."""

from importlib import import_module
from importlib.util import find_spec

from phylonet_py.commands.call import Command
from phylonet_py.errors import InputError, did_you_mean

_NAMES = """
    InferNetwork_MP DeepCoalCount_network DeepCoalCount_tree Infer_ST_MDC Infer_ST_MDC_UR ProcessGT
    CalGTProb InferNetwork_MPL InferNetwork_ML Charnet Cmpnets SymmetricDifference Nexus_Out
    SimGTinNetwork
    InferNetwork_ML_Bootstrap InferNetwork_ML_CV Infer_ST_Bootstrap Infer_ST_DV Infer_ST_GLASS
    Infer_ST_MC Infer_ST_MDC_Time GenST GenCPLEX MCMC_GT InferNetwork_MP_Allopp InferNetwork_NCM
    InferNetwork_Clustering InferNetwork_ParentalTrees ExploreHypothesis_GibbsSampling
    SearchBranchLengthsMaxGTProb RIATAHGT NetMerger MCMC_SEQ MLE_SEQ SN_SEQ MCMC_BiMarkers
    MLE_BiMarkers HmmCommand VI_coalHMM SimBiMarkersinNetwork SimSeqInNetwork SummarizeMCMCResults
    SummarizeMLResults SummarizeNetworks CalIntroRate CompareCommonTopologies
    BranchLengthHybridProbAccumDiff CountCoal DeepCoalCount_AlloppNet LCA MAST MAST_AK
    NNInterchange SPRegraft TBReconnection ToCardonaENewick AssertReticulationNodeCount
    AssertTaxaCount PaperSupplementary Test_NCM
""".split()  # noqa: SIM905
# A command is the COMMAND of the module of its name in lower case.
SUPPORTED = [name for name in _NAMES if find_spec(f"{__package__}.{name.lower()}")]
UNSUPPORTED = [name for name in _NAMES if name not in SUPPORTED]


def find_command(name: str) -> Command:
    if name.lower() in map(str.lower, SUPPORTED):
        command: Command = import_module(f"phylonet_py.commands.{name.lower()}").COMMAND
        return command
    if name.lower() in map(str.lower, UNSUPPORTED):
        raise InputError(f"The PhyloNet command {name} is not supported by phylonet-py.")
    raise InputError(f"Unknown command name '{name}'.{did_you_mean(name, SUPPORTED)}")
