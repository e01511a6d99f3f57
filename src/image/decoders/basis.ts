/** Binomial's Basis Universal transcoder. Its makers publish no package, so the build bundles it. */

import create from 'three/examples/jsm/libs/basis/basis_transcoder.js';
import { dataViewOf } from '../../bytes.js';
import { compiledOnce, emscriptenSettings } from '../../runtime/wasm-libraries.js';
import { checkDecoderMemory } from '../codecs/decoder.js';
import { ktx2Size } from '../codecs/image-sizes.js';

const RGBA32 = 13;

/** Gives a function from a KTX2 file to the RGBA pixels of its first image. */
export async function startTranscoder(ktx2: Uint8Array): Promise<(bytes: Uint8Array) => Uint8Array> {
  const basis = await create(
    emscriptenSettings(await compiledOnce('./basis_transcoder.wasm'), undefined, (_, total) =>
      checkDecoderMemory(total, ktx2, ktx2Size(dataViewOf(ktx2))),
    ),
  );
  basis.initializeBasis();
  return (bytes) => {
    const file = new basis.KTX2File(bytes);
    if (!file.isValid() || !file.startTranscoding()) throw new Error('it is damaged, or not Basis Universal');
    const pixels = new Uint8Array(file.getWidth() * file.getHeight() * 4);
    if (!file.transcodeImage(pixels, 0, 0, 0, RGBA32, 0, -1, -1)) throw new Error('its data is damaged');
    return pixels;
  };
}
