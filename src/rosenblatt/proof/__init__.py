"""Whether a plane separates two classes, with an exact proof either way.

Start at `verdict.py`. Floating-point solvers only propose a proof, and `certificate.py` checks it exactly.
"""
