"""Programs set tuning switches on this module. They are hints that tampr has no use for."""
