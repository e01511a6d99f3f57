/**
 * Decodes Huffman-coded JPEG files of 8 bits, to the bytes that libjpeg gives. All scans of a progressive file advance
 * together, a row of MCUs at a time, so neither its coefficients nor its pixels are ever held whole.
 */
import type { DataOf } from '../../kernel/index.js';
import type { Decoder, Receiver } from '../codecs/decoder.js';
import { type RowKernel, Workspace } from '../codecs/workspace.js';
import type { Size } from '../size.js';
import { colorKernel } from './color.js';
import { decodingTable, type HuffmanCode } from './huffman.js';
import { inverseDctKernel } from './inverse-dct.js';
import {
  BlockRow,
  CoefficientBlock,
  ColorRecord,
  HuffmanTable,
  MOST_MCU_BLOCKS,
  PLANE_ROWS,
  type Plane,
  ScanRecord,
  UpsamplingRecord,
} from './records.js';
import { MOST_BLOCK_BYTES, scanKernel, ZIGZAG, ZIGZAG_BYTES } from './scans.js';
import { type Component, CUT_SHORT, type JpegFile, readJpeg, type Scan } from './segments.js';
import { upsamplingKernel } from './upsample.js';

/** Positions in a scan are counted in bits, in 32 of them. */
const MOST_BYTES = 500e6;
/** Kernels take 16 pixels at a time, and read one sample before a row. */
const MARGIN = 16;

interface Step {
  readonly run: RowKernel;
  readonly address: number;
}

type PlaneData = Required<DataOf<typeof Plane>>;

/** Lays out the decoding of one file. */
class Plan {
  /** The blocks of the finest component in an MCU, and the MCUs in the image. */
  readonly mcu: Size;
  readonly mcus: Size;
  private readonly blockRows = new Map<Component, { blocks: number; blocksAcross: number }>();
  private readonly tables = new Map<HuffmanCode, number>();
  private readonly zigzag: number;

  constructor(
    private readonly file: JpegFile,
    private readonly space: Workspace,
  ) {
    const [width, height] = (['across', 'down'] as const).map((axis) =>
      Math.max(...file.components.map((component) => component[axis])),
    );
    this.mcu = { width, height };
    this.mcus = { width: Math.ceil(file.width / (8 * width)), height: Math.ceil(file.height / (8 * height)) };
    this.zigzag = space.setWords(space.allocate(ZIGZAG_BYTES.byteLength), ZIGZAG_BYTES);
    for (const component of file.components) {
      const blocksAcross = this.mcus.width * component.across;
      const blocks = space.allocate(blocksAcross * component.down * CoefficientBlock.size);
      this.blockRows.set(component, { blocks, blocksAcross });
    }
  }

  private blocksOf(component: Component): { blocks: number; blocksAcross: number } {
    return this.blockRows.get(component) as { blocks: number; blocksAcross: number };
  }

  private sizeOf({ across, down }: Component): Size {
    const { file, mcu } = this;
    return {
      width: Math.ceil((file.width * across) / mcu.width),
      height: Math.ceil((file.height * down) / mcu.height),
    };
  }

  private table(code: HuffmanCode | undefined): number {
    if (code && !this.tables.has(code)) {
      const address = this.space.allocate(HuffmanTable.size);
      for (const [name, words] of Object.entries(decodingTable(code)))
        this.space.setWords(address + HuffmanTable.offsets[name as 'lookup'], words);
      this.tables.set(code, address);
    }
    return (code && this.tables.get(code)) ?? 0;
  }

  private plane(size: Size): PlaneData {
    const stride = Math.ceil(size.width / 32) * 32 + 2 * MARGIN;
    return { ...size, stride, samples: this.space.allocate(PLANE_ROWS * stride) + MARGIN };
  }

  /** From a scan's data to coefficients. */
  scanStep({ parts, first, last, shift, refines, data, ends, restartInterval }: Scan): Step {
    const { space } = this;
    // A scan of one component has MCUs of one block.
    const alone = parts.length === 1 ? parts[0].component : undefined;
    const blocks = parts.flatMap(({ component, dc, ac }, part) => {
      const { blocks, blocksAcross } = this.blocksOf(component);
      const { across, down } = alone ? { across: 1, down: 1 } : component;
      return Array.from({ length: across * down }, (_, index) => ({
        start: blocks + (Math.floor(index / across) * blocksAcross + (index % across)) * CoefficientBlock.size,
        step: across * CoefficientBlock.size,
        dcTable: this.table(dc),
        acTable: this.table(ac),
        part,
      }));
    });
    const size = alone && this.sizeOf(alone);
    const zeros = MOST_MCU_BLOCKS * MOST_BLOCK_BYTES;
    const backwards = space.allocate(zeros + data.length) + zeros;
    space.bytes(backwards, data.length).set(data.reverse());
    const firstEnd = space.setWords(space.allocate(4 * ends.length), ends);
    const address = space.add(ScanRecord, {
      data: backwards + data.length - 4,
      nextEnd: firstEnd,
      lastEnd: firstEnd + 4 * (ends.length - 1),
      restartInterval: restartInterval || -1,
      first,
      last,
      shift,
      isProgressive: Number(this.file.isProgressive),
      mcusAcross: size ? Math.ceil(size.width / 8) : this.mcus.width,
      mcusDown: size ? Math.ceil(size.height / 8) : this.mcus.height,
      rows: alone?.down ?? 1,
      rowStep: this.blocksOf(parts[0].component).blocksAcross * CoefficientBlock.size,
      blockCount: blocks.length,
      blocks,
      zigzag: this.zigzag,
    });
    return { run: scanKernel(space, refines), address };
  }

  /** From a component's coefficients to a plane with a sample for each pixel. */
  sampleSteps(component: Component): { steps: Step[]; plane: PlaneData } {
    const { space, mcu, file } = this;
    const [source, table] = [this.plane(this.sizeOf(component)), new Int32Array(64)];
    component.steps?.forEach((step, index) => {
      table[ZIGZAG[index]] = step;
    });
    const address = space.add(BlockRow, { ...this.blocksOf(component), blockRows: component.down, plane: source });
    space.setWords(address + BlockRow.offsets.steps, table);
    const steps = [{ run: inverseDctKernel(space), address }];
    const [across, down] = [mcu.width / component.across, mcu.height / component.down];
    if (across * down === 1) return { steps, plane: source };

    const isLinear = across <= 2 && down <= 2 && (across === 1 || source.width > 2);
    const [scale, target] = [{ across, down, isLinear }, this.plane({ width: file.width, height: file.height })];
    steps.push({
      run: upsamplingKernel(space, scale),
      address: space.add(UpsamplingRecord, { source, target }),
    });
    return { steps, plane: target };
  }
}

function decode(file: JpegFile, space: Workspace, { take, warn }: Receiver): void {
  const { width, height, colorSpace } = file;
  const plan = new Plan(file, space);
  const mcuRows = 8 * plan.mcu.height;
  const scans = file.scans.map((scan) => plan.scanStep(scan));
  const components = file.components.map((component) => plan.sampleSteps(component));
  const pixels = space.allocate(4 * (width * (mcuRows + 1) + MARGIN));
  const colors = {
    run: colorKernel(space, colorSpace),
    address: space.add(ColorRecord, { planes: components.map(({ plane }) => plane), pixels }),
  };
  // Kernels take rows of MCUs as far as samples, and from there the rows of pixels that those complete.
  const byMcus = [...scans, ...components.map(({ steps }) => steps[0])];
  const byPixels = [...components.flatMap(({ steps }) => steps.slice(1)), colors];

  for (let [row, top] = [0, 0]; top < height; row++) {
    // The last row of pixels waits for the chroma below it.
    const bottom = row + 1 < plan.mcus.height ? (row + 1) * mcuRows - 1 : height;
    for (const { run, address } of byMcus) run(address, row, row + 1);
    for (const { run, address } of byPixels) run(address, top, bottom);
    take({ width, height: bottom - top, pixels: space.bytes(pixels, 4 * width * (bottom - top)) }, top);
    top = bottom;
  }
  const ranOut = scans.some(({ address }) => space.bytes(address + ScanRecord.offsets.ranOut, 1)[0]);
  const damage = file.damage ?? (ranOut ? CUT_SHORT : undefined);
  if (damage) warn(damage);
}

export function createJpegDecoder(): Decoder {
  const space = new Workspace();
  return (bytes, receiver) => {
    if (bytes.length > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 1e6} MB`);
    space.clear();
    decode(readJpeg(new Uint8Array(bytes)), space, receiver);
  };
}
