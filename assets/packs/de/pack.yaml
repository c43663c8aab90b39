format: 1
name: de
licence: CC0-1.0
credit: The signstage authors
defaults:
  sheeting: [RA1, RA2]
  lower_edge_m: [2.0, 2.6]
  mounts: {pole: 30, arm: 2, gantry: 1}
  widths_m:  # of the picture, by the shape found in it
    disc: [0.42, 0.6, 0.75]
    triangle: [0.63, 0.9, 1.26]
    octagon: [0.9, 1.05]
    diamond: [0.58, 0.83, 1.16]
    square: [0.42, 0.6, 0.84]
    rectangle: [0.42, 0.6, 0.75]
classes:
  # The 43 classes of GTSDB, in its order. GTSDB labels the disc on a zone sign (274.1) as a speed
  # limit, so zone signs are the zone-board variants of 274-20 and 274-30, not a class.
  "274-20": {aliases: [speed limit 20, "Speed limit (20km/h)"]}
  "274-30": {aliases: [speed limit 30, "Speed limit (30km/h)"]}
  "274-50": {aliases: [speed limit 50, "Speed limit (50km/h)"]}
  "274-60": {aliases: [speed limit 60, "Speed limit (60km/h)"]}
  "274-70": {aliases: [speed limit 70, "Speed limit (70km/h)"]}
  "274-80": {aliases: [speed limit 80, "Speed limit (80km/h)"]}
  "278-80": {aliases: [restriction ends 80, "End of speed limit (80km/h)"]}
  "274-100": {widths_m: [0.6, 0.75], aliases: [speed limit 100, "Speed limit (100km/h)"]}
  "274-120": {widths_m: [0.6, 0.75], aliases: [speed limit 120, "Speed limit (120km/h)"]}
  "276": {aliases: [no overtaking, no passing]}
  "277": {aliases: [no overtaking (trucks), no passing for vehicles over 3.5 metric tons]}
  "301": {aliases: [priority at next intersection, right-of-way at the next intersection]}
  "306": {aliases: [priority road]}
  "205": {aliases: [give way, yield]}
  "206": {aliases: [stop]}
  "250": {aliases: [no traffic both ways, no vehicles]}
  "253": {aliases: [no trucks, vehicles over 3.5 metric tons prohibited]}
  "267": {aliases: [no entry]}
  "101": {aliases: [danger, general caution]}
  "103-10": {mirror: "103-20", aliases: [bend left, dangerous curve to the left]}
  "103-20": {mirror: "103-10", aliases: [bend right, dangerous curve to the right]}
  "105-10": {mirror: "105-20", aliases: [bend, double curve]}
  "112": {aliases: [uneven road, bumpy road]}
  "114": {aliases: [slippery road]}
  "121-10": {mirror: "121-20", aliases: [road narrows, road narrows on the right]}
  "123": {lower_edge_m: [1.0, 2.4], mounts: {pole: 1}, aliases: [construction, road work]}
  "131": {aliases: [traffic signal, traffic signals]}
  "133-10": {aliases: [pedestrian crossing, pedestrians]}
  "136-10": {aliases: [school crossing, children crossing]}
  "138-10": {aliases: [cycles crossing, bicycles crossing]}
  "101-51": {aliases: [snow, beware of ice/snow]}
  "142-10": {aliases: [animals, wild animals crossing]}
  "282": {aliases: [restriction ends, end of all speed and passing limits]}
  "209": {mirror: "209-10", aliases: [go right, turn right ahead]}
  "209-10": {mirror: "209", aliases: [go left, turn left ahead]}
  "209-30": {aliases: [go straight, ahead only]}
  "214": {mirror: "214-10", aliases: [go right or straight, go straight or right]}
  "214-10": {mirror: "214", aliases: [go left or straight, go straight or left]}
  "222": {mirror: "222-10", lower_edge_m: [0.6, 2.2], mounts: {pole: 1}, aliases: [keep right]}
  "222-10": {mirror: "222", lower_edge_m: [0.6, 2.2], mounts: {pole: 1}, aliases: [keep left]}
  "215": {mounts: {pole: 1}, aliases: [roundabout, roundabout mandatory]}
  "280": {aliases: [restriction ends (overtaking), end of no passing]}
  "281": {aliases: [restriction ends (overtaking (trucks)), end of no passing by vehicles over 3.5 metric tons]}
  # Other common signs.
  "105-20": {mirror: "105-10"}
  "121-20": {mirror: "121-10"}
  "211": {mirror: "211-10", lower_edge_m: [0.6, 2.2], mounts: {pole: 1}}
  "211-10": {mirror: "211", lower_edge_m: [0.6, 2.2], mounts: {pole: 1}}
  "220-10": {widths_m: [0.8], mounts: {pole: 1}}
  "220-20": {widths_m: [0.8], mounts: {pole: 1}}
  "224": {widths_m: [0.42], mounts: {pole: 1}}
  "237": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "239": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "240": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "241-30": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "274-130": {widths_m: [0.75]}
  "274.2": {widths_m: [0.6, 0.84], mounts: {pole: 1}}
  "283": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "286": {widths_m: [0.42, 0.6], mounts: {pole: 1}}
  "325.1": {widths_m: [0.9], mounts: {pole: 1}}
  "350-10": {mirror: "350-20", widths_m: [0.6, 0.84], mounts: {pole: 3, arm: 1}}
  "350-20": {mirror: "350-10", widths_m: [0.6, 0.84], mounts: {pole: 3, arm: 1}}
  "605-10": {mirror: "605-20", widths_m: [0.25], lower_edge_m: [0.15, 0.3], mounts: {pole: 1}}
  "605-20": {mirror: "605-10", widths_m: [0.25], lower_edge_m: [0.15, 0.3], mounts: {pole: 1}}
  "625-10": {mirror: "625-20", widths_m: [0.5, 0.75], lower_edge_m: [0.6, 1.2], mounts: {pole: 1}}
  "625-20": {mirror: "625-10", widths_m: [0.5, 0.75], lower_edge_m: [0.6, 1.2], mounts: {pole: 1}}
  "626-10": {widths_m: [0.5], lower_edge_m: [0.2, 0.6], mounts: {pole: 1}}
distractors:
  board-blue: {widths_m: [3.0, 4.0], lower_edge_m: [1.5, 2.2], mounts: {pole: 1, gantry: 1}}
  board-blue-distances: {widths_m: [3.0, 4.0], lower_edge_m: [1.5, 2.2], mounts: {pole: 1}}
  board-yellow: {widths_m: [2.0, 2.8], lower_edge_m: [1.5, 2.4]}
  countdown: {widths_m: [0.65], lower_edge_m: [0.6, 1.0], mounts: {pole: 1}}
  diversion: {widths_m: [1.25], mounts: {pole: 1}}
  lanes: {widths_m: [1.25], lower_edge_m: [1.0, 2.0], mounts: {pole: 1}}
  pointer-blue: {widths_m: [2.0, 2.8], lower_edge_m: [1.0, 1.5], mounts: {pole: 1}}
  pointer-brown: {widths_m: [1.25, 1.5], mounts: {pole: 1}}
  pointer-white: {widths_m: [1.25, 1.5], mounts: {pole: 1}}
  pointer-yellow: {widths_m: [1.5, 2.0], mounts: {pole: 1}}
  pointer-yellow-left: {widths_m: [1.5, 2.0], mounts: {pole: 1}}
  route: {widths_m: [0.5], mounts: {pole: 1}}
  street-blue: {widths_m: [0.7, 0.9], lower_edge_m: [2.3, 2.9], mounts: {pole: 1}}
  street-white: {widths_m: [0.7, 0.9], lower_edge_m: [2.3, 2.9], mounts: {pole: 1}}
  table-white: {widths_m: [1.25, 1.75]}
  table-yellow: {widths_m: [1.5, 2.0]}
  town: {widths_m: [0.9], mounts: {pole: 1}}
  town-end: {widths_m: [0.9], mounts: {pole: 1}}
