/** A file's text as the page's editor holds it: without a BOM, and with plain line feeds. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}
