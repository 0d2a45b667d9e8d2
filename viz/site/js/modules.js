// Starts a page of the site. The builder puts every module's text in front of this, as
// `self.SOURCES`, since one request is quicker than fifty.
{
  const address = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const entries = Object.entries(self.SOURCES).map(([name, source]) => [name, address(source)]);
  const add = (type, textContent) =>
    document.head.append(Object.assign(document.createElement("script"), { type, textContent }));
  add("importmap", JSON.stringify({ imports: Object.fromEntries(entries) }));
  add("module", 'import { start } from "raolab/hosts/site.js"; start();');
}
