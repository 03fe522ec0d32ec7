// The city as three.js's manual would build it: a mesh for each node, with shared geometries and materials.
import * as THREE from "three";

const GEOMETRIES = {
  box: new THREE.BoxGeometry(),
  cylinder: new THREE.CylinderGeometry(0.5, 0.5, 1, 32),
  sphere: new THREE.SphereGeometry(0.5, 32, 16),
};

/** `files` holds Diorama's scene files by name. */
function build(files, nodes, parent, built = new Map()) {
  for (const [name, node] of Object.entries(nodes ?? {})) {
    const material = () => new THREE.MeshStandardMaterial({ color: new THREE.Color(...node.material.color), roughness: 0.8 });
    if (node.prefab && !built.has(node.prefab)) {
      built.set(node.prefab, build(files, files[node.prefab].nodes, new THREE.Group(), built));
    }
    const object = node.prefab ? built.get(node.prefab).clone() : node.mesh ? new THREE.Mesh(GEOMETRIES[node.mesh.kind], material()) : new THREE.Group();
    Object.assign(object, { name, castShadow: true, receiveShadow: true });
    object.position.fromArray(node.position);
    for (const [address, { position }] of Object.entries(node.overrides ?? {})) {
      address.split("/").reduce((above, key) => above.getObjectByName(key), object).position.fromArray(position);
    }
    parent.add(build(files, node.children, object, built));
  }
  return parent;
}

/** The least time of a frame with the whole city in view, read back, with a sun, its shadows and 4× MSAA. */
window.timeFrames = (files, city, frames) => {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(1280, 720);
  renderer.shadowMap.enabled = true;
  const scene = build(files, files[city].nodes, new THREE.Scene());
  const { center, radius } = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
  const camera = new THREE.PerspectiveCamera(50, 1280 / 720, radius / 10, radius * 5);
  camera.position.set(0.84, 0.7, 1.4).multiplyScalar(radius).add(center);
  camera.lookAt(center);
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.castShadow = true;
  sun.position.set(0.3, 1, 0.5).multiplyScalar(radius).add(center);
  sun.target.position.copy(center);
  Object.assign(sun.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, far: radius * 3 });
  scene.add(sun, sun.target, new THREE.AmbientLight(0x606060));
  // Nothing moves, so three.js is spared its matrix updates and all but one shadow pass.
  scene.updateMatrixWorld();
  scene.matrixWorldAutoUpdate = false;
  Object.assign(renderer.shadowMap, { autoUpdate: false, needsUpdate: true });

  const gl = renderer.getContext();
  const pixels = new Uint8Array(1280 * 720 * 4);
  let least = Infinity;
  for (let frame = 0; frame <= frames; ++frame) {
    const start = performance.now();
    camera.position.y += 0.01;
    renderer.render(scene, camera);
    gl.readPixels(0, 0, 1280, 720, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    if (frame > 0) least = Math.min(least, performance.now() - start);
  }
  if (!pixels.some((value, at) => at % 4 !== 3 && value > 0)) throw new Error("three.js drew nothing");
  const device = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
  return { least, device, calls: renderer.info.render.calls };
};
