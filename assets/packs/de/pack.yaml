format: 1
name: de
licence: CC0-1.0
credit: The signstage authors
defaults:
  sheeting: [RA1, RA2]
  lower_edge_m: [2.0, 2.6]
  mounts: {pole: 8, arm: 1, gantry: 1}
  widths_m:  # of the picture, by the shape found in it
    disc: [0.42, 0.6, 0.75]
    triangle: [0.63, 0.9, 1.26]
    octagon: [0.9, 1.05]
    diamond: [0.58, 0.83, 1.16]
    square: [0.42, 0.6, 0.84]
    rectangle: [0.42, 0.6, 0.75]
classes:
  # The 43 classes of GTSDB, in its order.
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
  "105-10": {aliases: [bend, double curve]}
  "112": {aliases: [uneven road, bumpy road]}
  "114": {aliases: [slippery road]}
  "121-10": {aliases: [road narrows, road narrows on the right]}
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
