/** Many files as one uncompressed zip, so that a folder keeps its paths and is one upload. */

const CRC = Uint32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const UTF8_NAMES = 0x800;
const NEW_YEAR_1980 = 0x21;
const AT_ONCE = 64; // Files read side by side.

/** @param {Blob} file */
async function checksum(file) {
  let crc = ~0;
  for (let start = 0; start < file.size; start += 1 << 22) {
    const bytes = new Uint8Array(await file.slice(start, start + (1 << 22)).arrayBuffer());
    for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ CRC[(crc ^ bytes[i]) & 255];
  }
  return ~crc >>> 0;
}

/** A 32-bit number as two 16-bit words, the low one first. @param {number} value */
const long = (value) => [value & 0xffff, value >>> 16];

/** @param {number[]} words */
const packed = (words) => Uint8Array.from(words.flatMap((word) => [word & 255, word >>> 8]));

/**
 * @param {[string, Blob][]} files Each with its path. Together they are under 4 GB.
 * @param {(share: number) => void} progress
 */
export async function zip(files, progress = () => {}) {
  /** @type {BlobPart[]} */
  const body = [];
  /** @type {BlobPart[]} */
  const directory = [];
  let offset = 0;
  for (let start = 0; start < files.length; start += AT_ONCE) {
    const batch = files.slice(start, start + AT_ONCE);
    const sums = await Promise.all(batch.map(([, file]) => checksum(file)));
    batch.forEach(([path, file], i) => {
      const name = new TextEncoder().encode(path);
      const sizes = [sums[i], file.size, file.size].flatMap(long);
      const facts = [20, UTF8_NAMES, 0, 0, NEW_YEAR_1980, ...sizes, name.length, 0];
      body.push(packed([0x4b50, 0x0403, ...facts]), name, file);
      directory.push(packed([0x4b50, 0x0201, 20, ...facts, 0, 0, 0, 0, 0, ...long(offset)]), name);
      offset += 30 + name.length + file.size;
    });
    progress((start + batch.length) / files.length);
  }
  const index = new Blob(directory);
  const count = Math.min(files.length, 0xffff); // The server goes by the directory's size.
  const end = packed([0x4b50, 0x0605, 0, 0, count, count, ...long(index.size), ...long(offset), 0]);
  return new Blob([...body, index, end]);
}
