/** The page's colours, which palette.py defines as CSS variables, for use on a canvas. */
export class Theme {
  constructor(host, removed, onChange) {
    this.host = host;
    this.cache = new Map();
    this.version = 0;
    const refresh = () => {
      this.cache.clear();
      this.version++;
      onChange();
    };
    const observer = new MutationObserver(refresh);
    observer.observe(document.documentElement, {
      attributeFilter: ["data-theme", "data-presenting"],
    });
    removed.addEventListener("abort", () => observer.disconnect());
    document.fonts.addEventListener("loadingdone", refresh, { signal: removed });
  }

  /** Something made from the theme's colours, kept until they change. */
  remember(key, make) {
    if (!this.cache.has(key)) this.cache.set(key, make());
    return this.cache.get(key);
  }

  variable(name) {
    return this.remember(name, () => getComputedStyle(this.host).getPropertyValue(`--${name}`));
  }

  name(colour) {
    return typeof colour === "number" ? `class-${colour % this.variable("classes")}` : colour;
  }

  /** A negative number is a colour of its own, as `own_colours` packs it. */
  colour(colour) {
    if (colour < 0) return `#${(-colour - 1).toString(16).padStart(3, "0")}`;
    return this.variable(this.name(colour));
  }

  /** For an element's style, where it follows the theme by itself. */
  css(colour) {
    return colour < 0 ? this.colour(colour) : `var(--${this.name(colour)})`;
  }

  mixed(colour, share, base) {
    return `color-mix(in srgb, ${this.colour(colour)} ${100 * share}%, ${this.colour(base)})`;
  }

  /** How much larger all type is, as in the presentation mode. */
  get scale() {
    return Number(this.variable("type-scale"));
  }

  font(size, bold = false) {
    return `${bold ? 600 : 400} ${size * this.scale}px ${this.variable("sans")}`;
  }
}
