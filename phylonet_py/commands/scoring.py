"""What the commands that score a network share, whether or not they search."""

from phylonet_py.commands.call import Call
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG, Switch, integer, number, numbers
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.statements import Argument

LOG_PROBABILITY = "Total log probability"


def _positive(parameter: Argument) -> float:
    if (value := number(parameter)) == 0:
        raise ValueError(value)
    return value


FITTING_SWITCHES = {
    "o": FLAG,
    "p": Switch(numbers(2, 2), "Unrecognized value after switch -p."),
    "r": Switch(integer()),
    "t": Switch(integer()),
    "i": Switch(number),
    "l": Switch(_positive, "Unrecognized value of maximum branch length {value}"),
}


def likelihood_of(call: Call) -> str:
    """The name of the criterion that the call asks for."""
    return "branch-lengths" if "bl" in call.values else "likelihood"


def execution_for(call: Call, session: Session) -> Execution:
    return Execution(call.values.get("pl"), session.seconds_left(), session.progress)
