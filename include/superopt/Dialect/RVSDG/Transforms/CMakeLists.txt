superopt_add_passes(RVSDG)
