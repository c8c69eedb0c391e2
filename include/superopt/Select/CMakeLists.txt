superopt_add_passes(Select)
