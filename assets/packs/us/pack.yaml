format: 1
name: us
licence: CC0-1.0
credit: The signstage authors
defaults:
  sheeting: [RA1, RA2, RA3]
  lower_edge_m: [1.5, 2.7]
  mounts: {pole: 10, arm: 1}
  widths_m:  # of the picture, by the shape found in it; a diamond is measured across its corners
    disc: [0.76, 0.91]
    triangle: [0.85, 1.14]
    octagon: [0.76, 0.91]
    diamond: [1.04, 1.25, 1.66]
    square: [0.61, 0.76, 0.91]
    rectangle: [0.61, 0.76]
classes:  # Named by MUTCD code. Frequencies are rough, for a drive through a city and on its freeways.
  R1-1: {frequency: 4, mounts: {pole: 1}, aliases: [stop]}
  R1-2: {mounts: {pole: 1}, aliases: [yield]}
  R2-1: {frequency: 5, widths_m: [0.61, 0.76, 0.91], aliases: [speed limit]}
  R3-1: {frequency: 2, mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [no right turn]}
  R3-2: {frequency: 3, mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [no left turn]}
  R3-4: {frequency: 1.5, mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [no u-turn]}
  R3-5R: {frequency: 1.5, widths_m: [0.76], mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [right turn only]}
  R3-5L: {frequency: 2, widths_m: [0.76], mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [left turn only]}
  R3-6: {widths_m: [0.76], mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [ahead or right]}
  R3-7L: {aliases: [left lane must turn left]}
  R3-7R: {aliases: [right lane must turn right]}
  R4-1: {widths_m: [0.61, 0.91], aliases: [do not pass]}
  R4-7: {widths_m: [0.61, 0.91], lower_edge_m: [1.2, 2.1], mounts: {pole: 1}, aliases: [keep right]}
  R5-1: {frequency: 2, widths_m: [0.76, 0.91], mounts: {pole: 1}, aliases: [do not enter]}
  R5-1a: {widths_m: [0.91, 1.07], mounts: {pole: 1}, aliases: [wrong way]}
  R6-1R: {frequency: 8, turned_share: 0.4, lower_edge_m: [2.2, 3.8], widths_m: [0.91, 1.37],
    aliases: [one way right]}
  R6-1L: {frequency: 8, turned_share: 0.4, lower_edge_m: [2.2, 3.8], widths_m: [0.91, 1.37],
    aliases: [one way left]}
  R6-2: {widths_m: [0.61, 0.76], aliases: [one way]}
  R7-1: {frequency: 3, turned_share: 0.55, widths_m: [0.3], mounts: {pole: 1}, aliases: [no parking any time]}
  R8-3: {frequency: 3, turned_share: 0.4, widths_m: [0.3, 0.61], mounts: {pole: 1}, aliases: [no parking]}
  R10-11: {widths_m: [0.61, 0.76], mounts: {pole: 2, arm: 2, gantry: 1}, aliases: [no turn on red]}
  R11-2: {widths_m: [1.22], lower_edge_m: [1.0, 1.6], mounts: {pole: 1}, aliases: [road closed]}
  W1-1R: {frequency: 0.4, mirror: W1-1L, aliases: [turn right]}
  W1-1L: {frequency: 0.4, mirror: W1-1R, aliases: [turn left]}
  W1-2R: {frequency: 0.4, mirror: W1-2L, aliases: [curve right]}
  W1-2L: {frequency: 0.4, mirror: W1-2R, aliases: [curve left]}
  W1-4: {frequency: 0.4, aliases: [reverse curve]}
  W1-5: {frequency: 0.4, aliases: [winding road]}
  W1-6: {frequency: 0.4, widths_m: [1.22], lower_edge_m: [1.2, 2.1],
    mounts: {pole: 1}, aliases: [large arrow]}
  W1-8: {frequency: 2, widths_m: [0.46, 0.61, 0.76], lower_edge_m: [1.2, 1.8],
    mounts: {pole: 1}, aliases: [chevron]}
  W2-1: {frequency: 0.4, aliases: [cross road]}
  W2-2: {frequency: 0.4, aliases: [side road]}
  W3-1: {frequency: 0.4, aliases: [stop ahead]}
  W3-3: {frequency: 0.4, aliases: [signal ahead]}
  W4-1: {frequency: 0.4, aliases: [merge]}
  W4-2: {frequency: 0.4, aliases: [lane ends]}
  W6-3: {frequency: 0.4, aliases: [two-way traffic]}
  W11-2: {frequency: 3, aliases: [pedestrian crossing]}
  W11-1: {frequency: 0.4, aliases: [bicycle]}
  W14-1: {frequency: 0.4, aliases: [dead end]}
  W14-2: {frequency: 0.4, aliases: [no outlet]}
  W8-1: {frequency: 0.4, aliases: [bump]}
  W20-1: {frequency: 2, lower_edge_m: [0.3, 2.1], mounts: {pole: 1}, aliases: [road work ahead]}
  W10-1: {frequency: 0.4, widths_m: [0.76, 0.91], mounts: {pole: 1}, aliases: [railroad crossing ahead]}
  W13-1P: {frequency: 0.4, widths_m: [0.46, 0.61], lower_edge_m: [1.2, 2.0],
    mounts: {pole: 1}, aliases: [advisory speed]}
  S1-1: {frequency: 3, widths_m: [0.76, 0.91], mounts: {pole: 1}, aliases: [school]}
  M1-1: {frequency: 2, widths_m: [0.61, 0.91], aliases: [interstate route]}
  M1-4: {widths_m: [0.61, 0.91], aliases: [us route]}
  R10-6: {frequency: 1.5, aliases: [stop here on red]}
  G20-2: {widths_m: [0.91, 1.22], lower_edge_m: [0.6, 2.4], mounts: {pole: 1}, aliases: [end road work]}
  # Their text is made up from the lists below.
  E1-1: {frequency: 40, turned_share: 0.02, widths_m: [2.4, 3.3, 4.5],
    lower_edge_m: [2.0, 3.5], mounts: {pole: 2, arm: 3, gantry: 3}, aliases: [freeway guide]}
  E5-1: {frequency: 2, widths_m: [1.83], mounts: {pole: 1}, aliases: [exit gore]}
  D1-1: {frequency: 9, widths_m: [1.5, 1.83, 2.4], mounts: {pole: 5, arm: 1}, aliases: [destination]}
  D3-1: {frequency: 26, turned_share: 0.4, widths_m: [0.91, 1.22, 1.8], lower_edge_m: [2.4, 4.6],
    mounts: {pole: 3, arm: 2}, aliases: [street name]}
  R7-108: {frequency: 12, turned_share: 0.55, widths_m: [0.3, 0.46], lower_edge_m: [2.0, 3.2],
    mounts: {pole: 1}, aliases: [parking plate]}
  R5-3: {frequency: 9, turned_share: 0.2, widths_m: [0.61, 0.76, 1.07], aliases: [vehicles excluded]}
  M4-9: {frequency: 2, widths_m: [0.76], lower_edge_m: [1.0, 2.7], mounts: {pole: 1}, aliases: [detour]}
distractors:
  ahead: {frequency: 0.3}
  arrow: {frequency: 0.3}
  distance: {frequency: 0.2}
  except-buses: {frequency: 0.4}
lookalikes: [billboard, shop-sign, logo, mirror, signal]  # direction boards are classes here
texts:
  place: ["{stem}{ending}", "{stem}{ending}", "{stem} {feature}", Downtown, Airport, "New {stem}{ending}"]
  stem: [Ash, Bridge, Clay, Elm, Fair, Glen, Green, Hart, King, Lake, Mill, Oak, Red, Spring, Stan, West, Wood]
  ending: [ton, ville, field, wood, ford, burg, dale, land, port, mont]
  feature: [City, Park, Falls, Hills, Beach, Valley]
  street: [Main, Park, Market, Pine, Cedar, Union, Lincoln, Madison, Jackson, Mission, Canal, Grand, 1st, 2nd,
           3rd, "{ordinal}th", "{ordinal}th", "{stem}", "{stem}{ending}"]
  ordinal: [4..20, 24..30, 44..50]
  kind: [St, St, Ave, Ave, Rd, Blvd, Dr, Pl]
  road: ["{street} {kind}", "{street} {kind}", "{quarter} {street} {kind}"]
  quarter: [N, S, E, W]
  compass: [North, South, East, West]
  ahead: [1/4 MILE, 1/2 MILE, 1 MILE, 2 MILES, NEXT RIGHT, NEXT EXIT]
  route: [5..99, 5..99, 205..895]
  exit: [1..99, 100..420]
  miles: [2..30, 31..240]
  block: 1..99
  attraction: [State Park, Museum, Trail, Historic Site]
  service: [Gas, Food, Lodging, Hospital, Rest Area, Camping]
  hours: 1..4
  period: ["{morning}AM - {evening}PM", "{morning}AM TO {evening}PM", "{morning}:30AM - NOON"]
  morning: 6..11
  evening: 1..9
  days: [Mon - Fri, Mon - Sat, Except Sunday, Tuesday, Thursday, School Days]
  ban: [Parking, Parking, Standing, Stopping]
  zone: [Bus Stop, Fire Lane, Tow Away, Loading]
  vehicles: [Trucks, Buses, Bicycles, Trailers, Taxis, Cars]
  exception: [Except Local, Any Time, Over 5 Tons, This Lane]
