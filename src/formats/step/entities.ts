/** A first reading of a file's text, for what must be known before Open CASCADE runs and what it does not tell. */
import { inSlices, type LoadContext, TEXT_SLICE } from '../load-context.js';

export interface Entity {
  /** Of a complex entity, the first. */
  readonly type: string;
  /** What follows its `=`. */
  readonly text: string;
  readonly references: readonly number[];
}

const [QUOTE, STAR, SLASH, SEMICOLON] = [..."'*/;"].map((letter) => letter.charCodeAt(0));
/** Most of a file. They refer to nothing that matters here. */
const PASSED_OVER = /^(?:CARTESIAN_POINT|DIRECTION|VECTOR|LINE|AXIS2_\w+|ORIENTED_EDGE|VERTEX_POINT)$/;

/** Where the statement from `start` on ends, passing over strings and comments. */
function statementEnd(bytes: Uint8Array, start: number): number {
  let [isString, isComment] = [false, false];
  for (let at = start; at < bytes.length; at++) {
    if (isComment) isComment = !(bytes[at] === SLASH && bytes[at - 1] === STAR);
    else if (bytes[at] === QUOTE) isString = !isString;
    else if (isString) continue;
    else if (bytes[at] === SEMICOLON) return at + 1;
    else isComment = bytes[at] === SLASH && bytes[at + 1] === STAR;
  }
  return bytes.length;
}

/** The entities of a STEP file, by their numbers. */
export async function readEntities(bytes: Uint8Array, context: LoadContext): Promise<Map<number, Entity>> {
  const [entities, decoder] = [new Map<number, Entity>(), new TextDecoder()];
  await inSlices(context, bytes.length, TEXT_SLICE, (from, to) => {
    let start = from;
    while (start < to) {
      const end = statementEnd(bytes, start);
      context.budget.spend('CAD entities');
      context.budget.spend('contents', end - start);
      const statement = decoder.decode(bytes.subarray(start, end)).replace(/('[^']*'?)|\/\*.*?(?:\*\/|$)/gs, '$1');
      const [head, id, name] = /^\s*#(\d+)\s*=[\s(]*(\w+)/.exec(statement) ?? [];
      start = end;
      if (!head || PASSED_OVER.test(name)) continue;
      const text = statement.slice(head.length - name.length);
      const references = Array.from(text.replace(/'[^']*'/g, '').matchAll(/#(\d+)/g), ([, other]) => Number(other));
      context.budget.spend('CAD references', references.length);
      entities.set(Number(id), { type: name.toUpperCase(), text, references });
    }
    return start;
  });
  return entities;
}
