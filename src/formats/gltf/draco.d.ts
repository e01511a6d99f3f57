declare module 'draco3dgltf/draco_decoder_gltf_nodejs.js' {
  interface Mesh {
    num_points(): number;
    num_faces(): number;
  }
  interface Attribute {
    readonly ptr: number;
    data_type(): number;
    num_components(): number;
  }
  interface Decoder {
    DecodeArrayToMesh(bytes: Uint8Array, length: number, mesh: Mesh): { ok(): boolean; error_msg(): string };
    GetTrianglesUInt32Array(mesh: Mesh, bytes: number, address: number): boolean;
    GetAttributeByUniqueId(mesh: Mesh, id: number): Attribute;
    GetAttributeDataArrayForAllPoints(
      mesh: Mesh,
      attribute: Attribute,
      type: number,
      bytes: number,
      address: number,
    ): boolean;
  }
  interface Draco {
    readonly Decoder: new () => Decoder;
    readonly Mesh: new () => Mesh;
    readonly DT_FLOAT32: number;
    readonly DT_INT32: number;
    readonly HEAPU8: Uint8Array<ArrayBuffer>;
    _malloc(bytes: number): number;
    _free(address: number): void;
    destroy(object: Decoder | Mesh): void;
  }
  export default function create(settings: object): Promise<Draco>;
}
