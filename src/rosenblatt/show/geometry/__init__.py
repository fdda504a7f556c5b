"""Where the points, regions and lines of a picture lie."""
