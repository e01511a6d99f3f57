// The program under test. It knows nothing of ninua.
import * as THREE from 'three';

export function createScene() {
  const knot = new THREE.Mesh(
    new THREE.TorusKnotGeometry(0.6, 0.2, 128, 24),
    new THREE.MeshStandardMaterial({ color: 'tomato', roughness: 0.4 }),
  );
  const sun = new THREE.DirectionalLight('white', 2.5);
  sun.position.set(2, 3, 4);
  const scene = new THREE.Scene().add(knot, sun, new THREE.HemisphereLight('white', 'navy'));
  scene.background = new THREE.Color('whitesmoke');
  const camera = new THREE.PerspectiveCamera(45, 4 / 3, 0.1, 100);
  camera.position.z = 3.5;
  return { scene, camera };
}
