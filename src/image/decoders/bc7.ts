/** BC7 blocks, after the Khronos Data Format Specification's chapter on BPTC. */

/** Bits in each field of the eight modes. `lowBits` is how many of the ends of a subset have a last bit of their own. */
const MODES = [
  { subsets: 3, partition: 4, rotation: 0, selection: 0, color: 4, alpha: 0, lowBits: 2, index: 3, index2: 0 },
  { subsets: 2, partition: 6, rotation: 0, selection: 0, color: 6, alpha: 0, lowBits: 1, index: 3, index2: 0 },
  { subsets: 3, partition: 6, rotation: 0, selection: 0, color: 5, alpha: 0, lowBits: 0, index: 2, index2: 0 },
  { subsets: 2, partition: 6, rotation: 0, selection: 0, color: 7, alpha: 0, lowBits: 2, index: 2, index2: 0 },
  { subsets: 1, partition: 0, rotation: 2, selection: 1, color: 5, alpha: 6, lowBits: 0, index: 2, index2: 3 },
  { subsets: 1, partition: 0, rotation: 2, selection: 0, color: 7, alpha: 8, lowBits: 0, index: 2, index2: 2 },
  { subsets: 1, partition: 0, rotation: 0, selection: 0, color: 7, alpha: 7, lowBits: 2, index: 4, index2: 0 },
  { subsets: 2, partition: 6, rotation: 0, selection: 0, color: 5, alpha: 5, lowBits: 2, index: 2, index2: 0 },
];

const hex = (text: string, digits: number): number[] =>
  Array.from({ length: text.length / digits }, (_, at) =>
    Number.parseInt(text.slice(at * digits, (at + 1) * digits), 16),
  );

/** The subset of each texel, in one bit or two, with the first texel's lowest. */
const OF_TWO = hex(
  'cccc8888eeeeecc8c880feecfec8ec80c800ffecfe80e800ffe8ff00fff0f000f710008e710008ce008c731031008cce088c31106666366c17e80ff0718e399c' +
    'aaaaf0f05a5a33cc3c3c55aa9696a55a73ce13c8324c3bdc6996c33c99660660027204e44e402720c936936c39c6639c93369cc6817ee718ccf00fcc7744ee22',
  4,
);
const OF_THREE = hex(
  'aa6850506a5a50405a5a42005450a0a8a5a50000a0a050505555a0a05a5a5050aa550000aa555500aaaa55009090909094949494a4a4a4a4a9a594502a0a4250' +
    'a59450400a425054a5a5a50055a0a0a0a8a854546a6a4040a4a450001a1a05000050a4a4aaa590901469691469691400a08585a0aa82141450a4a4506a5a0200' +
    'a9a580005090a0a8a8a090502424242400aa5500249249242449922450a50a50500aa550aaaa444466660000a5a0a5a050a050a06928692844aaaa4466666600' +
    'aa44444454a854a89580958096969600a85454a880959580aa14141496960000aaaa1414a05050a0a0a5a5a09600000040804080a9a8a9a8aaaaaa442a4a5254',
  8,
);
/** The anchor texels, whose index is a bit shorter: the first, and these for the later subsets. */
const SECOND_OF_TWO = hex('fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f', 1);
const SECOND_OF_THREE = hex('33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33', 1);
const THIRD_OF_THREE = hex('f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8', 1);

/** Four channels for each of the two ends of up to three subsets. */
const ends = new Uint8Array(24);
const weights = new Uint8Array(32);

export function decodeBc7(data: Uint8Array, at: number, texels: Uint8Array): void {
  const number = 31 - Math.clz32(data[at] & -data[at]);
  if (number < 0) return void texels.fill(0);
  const mode = MODES[number];
  let bit = number + 1;
  const take = (count: number): number => {
    const pair = data[at + Math.min(15, bit >> 3)] | (data[at + Math.min(15, (bit >> 3) + 1)] << 8);
    const value = (pair >> (bit & 7)) & ((1 << count) - 1);
    bit += count;
    return value;
  };
  const [partition, rotation, selection] = [take(mode.partition), take(mode.rotation), take(mode.selection)];
  const { subsets, lowBits } = mode;
  for (let channel = 0; channel < 4; channel++)
    for (let end = 0; end < subsets * 2; end++) ends[end * 4 + channel] = take(channel < 3 ? mode.color : mode.alpha);
  const extra = Math.sign(lowBits);
  for (let end = 0, low = 0; end < subsets * 2; end++) {
    if (lowBits === 2 || end % 2 === 0) low = take(extra);
    for (let channel = 0; channel < 4; channel++) {
      const bits = (channel < 3 ? mode.color : mode.alpha) + extra;
      const value = ((ends[end * 4 + channel] << extra) | low) << (8 - bits);
      ends[end * 4 + channel] = bits === extra ? 255 : value | (value >> bits);
    }
  }

  const second = subsets === 1 ? 0 : (subsets === 2 ? SECOND_OF_TWO : SECOND_OF_THREE)[partition];
  const third = subsets === 3 ? THIRD_OF_THREE[partition] : 0;
  for (let index = 0; index < 32; index++) {
    const [texel, bits] = [index & 15, index < 16 ? mode.index : mode.index2];
    const isAnchor = texel === 0 || texel === second || texel === third;
    weights[index] = bits ? Math.round((take(bits - Number(isAnchor)) * 64) / ((1 << bits) - 1)) : weights[texel];
  }
  for (let texel = 0; texel < 16; texel++) {
    const subset =
      subsets === 1 ? 0 : subsets === 2 ? (OF_TWO[partition] >> texel) & 1 : (OF_THREE[partition] >>> (texel * 2)) & 3;
    for (let channel = 0; channel < 4; channel++) {
      const weight = weights[texel + 16 * (Number(channel === 3) ^ selection)];
      const from = subset * 8 + channel;
      // A rotation swaps alpha with one of the colours.
      const to = rotation === 0 ? channel : channel === 3 ? rotation - 1 : channel === rotation - 1 ? 3 : channel;
      texels[texel * 4 + to] = (ends[from] * (64 - weight) + ends[from + 4] * weight + 32) >> 6;
    }
  }
}
