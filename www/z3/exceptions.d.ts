// TypeScript's own library lacks WebAssembly's exception handling.

declare namespace WebAssembly {
  class Tag {
    constructor(type: { parameters: string[] });
  }

  class Exception {
    constructor(tag: Tag, payload: unknown[]);
  }
}
