superopt_add_passes(EqSat)
