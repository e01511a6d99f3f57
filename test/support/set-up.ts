/** Takes chance out of every test. */
import fc from 'fast-check';

fc.configureGlobal({ seed: 20261231 });

// Otherwise a scene that one test dropped could be freed while another counts memory. The collector is tested in
// processes of its own.
FinalizationRegistry.prototype.register = () => {};
