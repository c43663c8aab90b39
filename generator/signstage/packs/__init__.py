"""Sign packs: folders of artwork and one YAML file, read into classes and their faces."""

from signstage.packs.face import Face
from signstage.packs.load import load_pack
from signstage.packs.models import Model
from signstage.packs.pack import Pack, SignClass

__all__ = ["Face", "Model", "Pack", "SignClass", "load_pack"]
