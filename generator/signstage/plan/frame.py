"""Everything about one frame, decided before anything is drawn."""

from dataclasses import dataclass, replace

import numpy as np

from signstage.labels.view import Label, View
from signstage.memo import Memo
from signstage.optics.colour import as_rgb
from signstage.optics.finish import Finish, measure_finish
from signstage.optics.grids import Rect
from signstage.optics.sensor import Look
from signstage.optics.sheeting import retro_lobes
from signstage.plan import cast, schedule
from signstage.plan.camera import plan_camera
from signstage.plan.daylight import read_ambience
from signstage.plan.draws import Rng, log_uniform, pick, sometimes, stage_rng
from signstage.plan.legibility import Legibility, within_exposure
from signstage.plan.placement import Placer
from signstage.plan.project import Project
from signstage.plan.repairs import plan_repairs
from signstage.plan.roadside import find_roadside
from signstage.plan.scenery import Placed, Scenery
from signstage.plan.site import Site, survey
from signstage.plan.town_lights import TownLight, town_lights
from signstage.plan.weather import Weather, plan_weather
from signstage.plates.library import PlateRef, load_plate, mirrored
from signstage_blender.shot import Body, Shot

ATTEMPTS_ALONE, ATTEMPTS_STACKED, ATTEMPTS_DISTRACTOR = 180, 40, 20
OTHER_SKIES = 3
# The shares of a plate's blur and black level that signs are given. Print that must be read takes less blur.
BLUR_WHEN_READ, BLUR_WHEN_SEEN, BLACK_OF_PLATES = (0.4, 1.0), (0.6, 1.5), (0.5, 1.0)
PROP_SHARE = 0.5  # of frames

_FINISHES: Memo[Finish] = Memo()


@dataclass(frozen=True)
class FramePlan:
    number: int
    condition: str
    plate_ref: PlateRef
    plate_is_mirrored: bool
    view: View
    weather: Weather
    shot: Shot
    placed: tuple[Placed, ...]  # in the order of the Shot's bodies
    labels: tuple[Label, ...]  # of rendered signs
    wanted_signs: int
    repairs: tuple[Rect, ...]
    town_lights: tuple[TownLight, ...]
    finish: Finish
    look: Look


def plan_frame(project: Project, number: int) -> FramePlan:
    recipe = project.recipe

    def rng(stage: str) -> Rng:
        return stage_rng(recipe.seed, number, stage)

    condition, scheduled = schedule.condition_and_plate(project, number)
    # A recipe with no signs puts weather on the user's frames, and leaves their content alone.
    staged = recipe.signs.per_frame[1] > 0
    mirror = staged and rng("mirror").random() < recipe.camera.mirrored_share
    ref, site, mirror = _choose_site(project, condition, scheduled, mirror, rng("site"))
    kerb_side = 1 if recipe.signs.traffic == "right" else -1
    roadside = find_roadside(site, kerb_side, rng("road"))
    weather = plan_weather(recipe.conditions[condition], roadside, kerb_side, rng("weather"))
    look, warp = plan_camera(recipe.camera, site, weather, rng("camera"))

    must_be_read = project.catch_all is None
    weather = within_exposure(weather, look, must_be_read)
    finish_rng = rng("finish")
    has_bodies = recipe.signs.per_frame[1] or recipe.distractors[1]
    finish = (
        _plan_finish((ref.file_digests[0], mirror), site, weather, must_be_read, finish_rng)
        if has_bodies
        else Finish()
    )
    legibility = Legibility(weather, look, finish, must_be_read, site.camera.height_m)
    scenery = Scenery(View(site, warp), recipe.signs, legibility)
    placer = Placer(
        scenery, roadside, kerb_side, project.pack.mounts, site.plate.meta.sure_signs, rng("placement")
    )
    names = schedule.classes_for(project, number)
    groups = cast.labelled_groups(project, names, legibility.deepest_shade, rng("signs"))
    distractors = cast.distractors(project, legibility.deepest_shade, rng("distractors"))
    if must_be_read:  # under one label for all signs, whatever shares their pole is likely to be one
        groups, distractors = cast.share_mounts(groups, distractors, rng("sharing"))
    for group in groups:
        if len(group) == 1 or not placer.place(group, ATTEMPTS_STACKED):
            for sign in (sign for sign in group if sign.label is not None):
                placer.place([sign], ATTEMPTS_ALONE)
    for sign in distractors:
        placer.place([sign], ATTEMPTS_DISTRACTOR)
    if project.pack.props and recipe.distractors[1] and placer.rng.random() < PROP_SHARE:
        placer.place_prop(pick(placer.rng, project.pack.props), ATTEMPTS_DISTRACTOR)

    bodies = tuple(_body(index, item, weather, finish_rng) for index, item in enumerate(scenery.placed))
    sampling_seed = int(rng("sampling").integers(2**31))
    shot = Shot(
        site.camera,
        weather.light,
        bodies,
        weather.air,
        weather.water,
        weather.relight,
        recipe.render.samples,
        sampling_seed,
    )
    repairs = plan_repairs(site, rng("repairs")) if staged else ()
    relit, dusk = weather.dark and not site.plate.meta.night, recipe.conditions[condition].light == "dusk"
    lights = town_lights(site, kerb_side, dusk, rng("town")) if staged and relit else ()
    return FramePlan(
        number,
        condition,
        ref,
        mirror,
        scenery.view,
        weather,
        shot,
        tuple(scenery.placed),
        tuple(scenery.labels()),
        len(names),
        repairs,
        lights,
        finish,
        look,
    )


def _choose_site(
    project: Project, name: str, scheduled: PlateRef, may_mirror: bool, rng: Rng
) -> tuple[PlateRef, Site, bool]:
    """Filmed sunshine cannot be taken out, so a scene in rain or fog looks at a few plates for a grey sky."""
    recipe, condition = project.recipe, project.recipe.conditions[name]
    aperture_m, focus_m = (
        sometimes(rng, *recipe.camera.aperture_mm) / 1000,
        rng.uniform(*recipe.camera.focus_m),
    )
    sunless = condition.rain_mm_h or (condition.visibility_m and condition.air == "fog")
    others = OTHER_SKIES if sunless and recipe.signs.per_frame[1] and not scheduled.night else 0
    seen = []
    for ref in (scheduled, *(pick(rng, project.plates_for[name]) for _ in range(others))):
        plate = load_plate(ref, recipe.output.long_side_px)
        # A filmed "keep left" would keep its label, and point right.
        mirror = may_mirror and not ref.label_names
        site = survey(mirrored(plate) if mirror else plate, aperture_m, focus_m)
        sunny_chance = read_ambience(site).sunny_chance if others else 0
        if sunny_chance < 0.5:
            return ref, site, mirror
        seen.append((sunny_chance, ref, site, mirror))
    return min(seen, key=lambda entry: entry[0])[1:]


def _plan_finish(
    picture: tuple[str, bool], site: Site, weather: Weather, must_be_read: bool, rng: Rng
) -> Finish:
    """The plate's edges include what moved or lay out of focus, so a sign is often sharper than they are."""
    measured = _FINISHES.of((picture, site.frame), lambda: measure_finish(site.plate.rgb))
    blur = log_uniform(rng, *(BLUR_WHEN_READ if must_be_read else BLUR_WHEN_SEEN))
    black = log_uniform(rng, *BLACK_OF_PLATES)
    return replace(
        measured,
        blur_px=measured.blur_px * blur,
        black=as_rgb(np.multiply(measured.black, weather.relight.dimming) * black),
    )


def _body(index: int, item: Placed, weather: Weather, rng: Rng) -> Body:
    part, sign = item.part, item.part.sign
    matrix = tuple(map(tuple, part.matrix[:3].round(6).tolist()))
    body = Body(
        part.shape.name,
        matrix,
        part.colour,
        rng.uniform(0.35, 0.6),
        gloss=0.4 * part.colour[2] * rng.random() * (part.shape.mesh.colours is None),
    )
    if sign is None or sign.turned_away:
        return body
    lobes = retro_lobes(sign.sheeting) if weather.light.lamps else ()
    return replace(
        body,
        roughness=rng.uniform(0.3, 0.55),
        gloss=0.03 * sign.shade,
        texture=f"face/{index}",
        retro_lobes=tuple((weight * weather.sheeting_gain, alpha) for weight, alpha in lobes),
    )
