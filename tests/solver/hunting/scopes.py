from banditdim.solver.hunting.scope import Scope, question_of
from banditdim.solver.parameters import Parameters


def scope_of(claim, arms, values=(0, 1), **parameters):
    checked = Parameters.of(parameters)
    return Scope.of(question_of(claim, None, (), checked), arms, None, values, checked)
