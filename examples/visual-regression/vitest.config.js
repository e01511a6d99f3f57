export default {
  // ninua starts worker threads from its own files, so Node must load it, even where it is linked.
  test: { server: { deps: { external: [/\/dist\//] } } },
};
