const HEADER_SIZE = 8;
const EXPORT_SECTION = 7;

/** A WebAssembly module with only the exports that `isKept` accepts by name. Every other byte stays as it is. */
export function withExports(wasm, isKept) {
  let offset = HEADER_SIZE;
  const readNumber = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = wasm[offset++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  };

  while (wasm[offset] !== EXPORT_SECTION) {
    offset++;
    const size = readNumber();
    offset += size;
  }
  const head = wasm.subarray(0, ++offset);
  readNumber();

  const kept = [];
  for (let count = readNumber(); count > 0; count--) {
    const start = offset;
    const nameSize = readNumber();
    const name = wasm.toString('utf8', offset, offset + nameSize);
    // After the name come one byte for the export's kind, and its index.
    offset += nameSize + 1;
    readNumber();
    if (isKept(name)) kept.push(wasm.subarray(start, offset));
  }
  const section = Buffer.concat([leb128(kept.length), ...kept]);
  return Buffer.concat([head, leb128(section.length), section, wasm.subarray(offset)]);
}

function leb128(value) {
  return value < 0x80 ? Buffer.of(value) : Buffer.of((value & 0x7f) | 0x80, ...leb128(value >>> 7));
}
