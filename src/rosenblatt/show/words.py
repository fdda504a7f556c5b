"""The words under and beside the pictures."""

AXES = {
    "distance": "signed distance from the boundary",
    "turning distance": "along the final weights (the view turns with them)",
    "spread": "widest spread along the boundary",
    "difference 1": "plane of the weight differences, axis 1",
    "score": "score",
    "input spread": "widest spread of the inputs",
    "score difference 1": "plane of the score differences, axis 1",
    "difference 2": "axis 2",
}
STOPPED = {
    "separated": "every row is right",
    "cycle": "the weights go round in a cycle",
    "no_progress": "the mistakes stopped falling",
    "max_iter": "the limit was reached",
}
KEPT = {"last": "", "average": "averaged weights, ", "pocket": "pocket weights, "}
