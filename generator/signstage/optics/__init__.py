"""Light, air, water, lenses and sensors: pure functions on arrays, one model a file."""
