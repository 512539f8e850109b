"""The sweep: the subject over real projects that have no goldens, by itself or beside a base."""
