// The values that the user has marked. A mark is `{term, value, node}`; a record is a list of marks.

export class Marks {
  /** `null` until the user or the first mark has settled it. */
  isList = null;
  className = "";
  types = {};
  /** Every term that has been used, so that each keeps its colour. */
  coloured = [];
  #key;

  /** Starts from what this tab has kept under `key`, so that a reload loses nothing. */
  constructor(key, pageCount) {
    this.#key = key;
    this.pages = Array.from({ length: pageCount }, () => ({ records: [], rejected: [] }));
    Object.assign(this, JSON.parse(sessionStorage.getItem(key)));
  }

  keep() {
    sessionStorage.setItem(this.#key, JSON.stringify(this));
  }

  get terms() {
    return [...new Set(this.pages.flatMap((page) => page.records.flat()).map((mark) => mark.term))];
  }

  hue(term) {
    return (180 + 137.5 * this.coloured.indexOf(term)) % 360;
  }

  /** Puts a mark into a record, which becomes one of the page's if it is new. */
  add(page, record, mark, type) {
    const own = this.pages[page];
    own.rejected = own.rejected.filter(differs(mark));
    if (!own.records.includes(record)) own.records.push(record);
    if (record.every(differs(mark))) record.push(mark);
    if (!this.coloured.includes(mark.term)) this.coloured.push(mark.term);
    this.types[mark.term] = type;
  }

  reject(page, mark) {
    this.#drop(page, differs(mark));
    this.pages[page].rejected.push(mark);
  }

  remove(page, mark) {
    this.#drop(page, (other) => other !== mark);
  }

  #drop(page, stays) {
    const own = this.pages[page];
    own.records = own.records.map((record) => record.filter(stays)).filter((record) => record.length);
    own.rejected = own.rejected.filter(stays);
  }

  /** The records of a page. Where it is no list, all its marks are one. */
  records(page) {
    const { records } = this.pages[page];
    return this.isList || !records.length ? records : [records.flat()];
  }

  /** The marks as the body of a request. */
  message() {
    const { terms } = this;
    const values = (marks) => {
      const byTerm = Map.groupBy(marks.filter(({ term }) => terms.includes(term)), ({ term }) => term);
      return Object.fromEntries([...byTerm].map(([term, own]) => [term, own.map(({ value }) => value)]));
    };
    return JSON.stringify({
      is_list: Boolean(this.isList),
      class: this.className || null,
      types: Object.fromEntries(terms.filter((term) => this.types[term]).map((term) => [term, this.types[term]])),
      pages: this.pages.map(({ rejected }, page) => ({ records: this.records(page).map(values), rejected: values(rejected) })),
    });
  }
}

const differs = (one) => (other) => one.term !== other.term || one.value !== other.value;
