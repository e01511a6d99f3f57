/** A page would take longer to download these than to make them. */
export const prebuiltKernels = (): [] => [];
export const prebuilt = (): undefined => undefined;
export const keepForBuild = <Bytes>(_key: string, bytes: Bytes): Bytes => bytes;
