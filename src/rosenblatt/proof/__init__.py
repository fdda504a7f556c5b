"""Whether a plane separates two classes. Solvers only propose; `certificate` checks exactly."""
