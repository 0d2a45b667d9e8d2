import { GroupView, ProgressView, TextView, ThumbnailView } from "raolab/blocks.js";
import {
  ButtonView,
  ChoiceView,
  CountView,
  MenuView,
  PicksView,
  ToggleView,
} from "raolab/controls.js";
import { FileDropView } from "raolab/files.js";
import {
  EntryView,
  JumpView,
  KeeperView,
  OptionsView,
  ProseView,
  WatchView,
} from "raolab/lesson.js";
import { PlayerView } from "raolab/player.js";
import { PlotView } from "raolab/plot.js";
import { PresenterView } from "raolab/present.js";
import { AddressView, CopyView } from "raolab/sharing.js";
import { SliderView } from "raolab/slider.js";
import { SnapshotView } from "raolab/snapshot.js";
import { MatrixView, TableView } from "raolab/tables.js";

const viewsByParent = new WeakMap();

/**
 * A view is made by `View(figure, block)`. It has an `element`, an `update(block)` and,
 * optionally, a `remove()`.
 */
function makeView(block, figure) {
  const views = {
    Address: AddressView,
    Copy: CopyView,
    Entry: EntryView,
    Jump: JumpView,
    Keeper: KeeperView,
    Options: OptionsView,
    Watch: WatchView,
    Presenter: PresenterView,
    Prose: ProseView,
    Button: ButtonView,
    Choice: ChoiceView,
    Count: CountView,
    FileDrop: FileDropView,
    Group: GroupView,
    Matrix: MatrixView,
    Menu: MenuView,
    Picks: PicksView,
    Player: PlayerView,
    Plot: PlotView,
    Progress: ProgressView,
    Slider: SliderView,
    Snapshot: SnapshotView,
    Table: TableView,
    Text: TextView,
    Thumbnail: ThumbnailView,
    Toggle: ToggleView,
  };
  const view = views[block.type](figure, block);
  if (block.id) view.element.dataset.id = block.id;
  return view;
}

/** Make `parent` show these blocks. Elements live on between scenes, and so keep the focus. */
export function reconcile(parent, blocks, figure) {
  const old = viewsByParent.get(parent) ?? new Map();
  const wanted = blocks.flatMap((block, index) =>
    block ? [[`${block.type} ${block.style ?? block.role} ${block.id || index}`, block]] : [],
  );
  const keys = new Set(wanted.map(([key]) => key));
  for (const [key, view] of old) {
    if (keys.has(key)) continue;
    view.remove?.();
    view.element.remove();
  }
  const current = new Map();
  for (const [key, block] of wanted) {
    const view = old.get(key) ?? makeView(block, figure);
    const present = parent.children[current.size] ?? null;
    if (present !== view.element) parent.insertBefore(view.element, present);
    current.set(key, view);
    view.update(block);
  }
  viewsByParent.set(parent, current);
}
