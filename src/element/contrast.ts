/** The ratio of contrast, as WCAG measures it, below which a program's own choice of colours is overruled. */
const LEAST_CONTRAST = 3;

/**
 * The colour in which to draw text, given the one that a program chose and the fill behind it.
 * Each is `rgb(R G B)`, a variable of the theme, or absent.
 */
export function readable(color: string | undefined, fill: string | undefined): string | undefined {
  if (fill === undefined) return isExact(color) ? fitToTheme(color) : color;
  // The theme's colours are made to stand on the surface, so on a fill of them the surface's own reads best.
  if (!isExact(fill)) return "var(--surface)";
  if (isExact(color) && contrast(color, fill) >= LEAST_CONTRAST) return color;
  const [black, white] = ["rgb(0 0 0)", "rgb(255 255 255)"];
  return contrast(black, fill) > contrast(white, fill) ? black : white;
}

function isExact(color: string | undefined): color is string {
  return color?.startsWith("rgb(") ?? false;
}

/** Keeps the hue, but no lighter than a light theme can show and no darker than a dark one can. */
function fitToTheme(color: string): string {
  return `light-dark(oklch(from ${color} min(l, 0.52) c h), oklch(from ${color} max(l, 0.68) c h))`;
}

function contrast(one: string, other: string): number {
  const [a, b] = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(a / b, b / a);
}

function luminance(color: string): number {
  const [red = 0, green = 0, blue = 0] = (color.match(/\d+/g) ?? []).map((level) => (Number(level) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
