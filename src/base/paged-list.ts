const PAGE_BITS = 14;
const IN_PAGE = 2 ** PAGE_BITS - 1;

/** A list that grows without a pause. A plain array is copied whole when it is full, which takes long for millions. */
export class PagedList<Item> {
  length = 0;
  #pages: Item[][] = [[]];

  get(index: number): Item {
    return this.#pages[index >>> PAGE_BITS][index & IN_PAGE];
  }

  set(index: number, item: Item): void {
    this.#pages[index >>> PAGE_BITS][index & IN_PAGE] = item;
  }

  /** Gives the item's index. */
  add(item: Item): number {
    const page = this.length >>> PAGE_BITS;
    if (page === this.#pages.length) this.#pages.push([]);
    this.#pages[page].push(item);
    return this.length++;
  }

  toArray(): Item[] {
    return ([] as Item[]).concat(...this.#pages);
  }

  clone(): PagedList<Item> {
    const copy = new PagedList<Item>();
    copy.length = this.length;
    copy.#pages = this.#pages.map((page) => page.slice());
    return copy;
  }
}
