"""Small artwork for tests."""

from io import BytesIO

from PIL import Image, ImageDraw


def svg(body, size='viewBox="0 0 100 100"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {size}>{body}</svg>"


def circle(colour="red", x=50, y=50, radius=50):
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>'


def disc(colour="red"):
    return svg(circle(colour))


def bitmap_disc(background, kind="PNG", mode="RGBA"):
    image, file = Image.new("RGBA", (300, 260), background), BytesIO()
    ImageDraw.Draw(image).ellipse((60, 30, 259, 229), "blue")
    image.convert(mode).save(file, kind)
    return file.getvalue()


TRIANGLE = svg('<path d="M0 87H100L50 0z" fill="red"/>')
OBLONG = svg('<rect width="100" height="25" rx="3" fill="navy"/>')
