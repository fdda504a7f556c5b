"""Whole jobs, each of which is one command and one Python call."""
