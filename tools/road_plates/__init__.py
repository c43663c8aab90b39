"""Makes the built-in plates and their exact sidecars: `python -m tools.road_plates assets/plates`."""
