export { Clip, type ClipOptions, type TrackOptions } from './animation/clip.js';
export type { Ease } from './animation/eases.js';
export { advanceTweens } from './animation/timeline.js';
export { type Tween, type TweenOptions, type TweenValues, tween } from './animation/tween.js';
export { type ErrorCode, NinuaError } from './errors.js';
export type { Choice } from './formats/choice.js';
export type { Resolver } from './formats/files/side-files.js';
export type { Source } from './formats/files/source.js';
export type { Progress } from './formats/load-context.js';
export { type LoadOptions, loadModel, type ModelOptions } from './formats/load-model.js';
export { loadEnvironment, loadTexture } from './formats/load-pictures.js';
export type { Hooks } from './formats/loading.js';
export { Model } from './formats/model.js';
export type { EncodeOptions, ImageFormat } from './image/encode.js';
export { type DrawColor, Framebuffer } from './image/framebuffer.js';
export type { FillRule } from './image/polygon.js';
export { limits } from './limits.js';
export type { Bounds } from './math/bounds.js';
export type { Color, ColorInput, Rgba } from './math/color.js';
export type { Matrix4 } from './math/matrix.js';
export type { Quaternion, RotationOrder, RotationSpace } from './math/rotation.js';
export type { Vector2, Vector3 } from './math/vector.js';
export type { Appearance } from './prepare/prepared-scene.js';
export type { Passes, PassName } from './raster/data-passes.js';
export { type RenderResult, render } from './raster/render.js';
export type { PictureOptions, RenderOptions } from './raster/render-options.js';
export { type AlphaMode, BaseMaterial } from './scene/base-material.js';
export { Camera, type CameraOptions } from './scene/camera.js';
export { DataArray, type DataArrayOptions } from './scene/data-array.js';
export { Environment, type EnvironmentOptions } from './scene/environment.js';
export type { Fog } from './scene/fog.js';
export { Group } from './scene/group.js';
export type { Identifier } from './scene/identified.js';
export { Image, type ImageOptions } from './scene/image.js';
export {
  DirectionalLight,
  Light,
  type LightOptions,
  PointLight,
  type PointLightOptions,
  SpotLight,
  type SpotLightOptions,
} from './scene/lights.js';
export { Material, type MaterialOptions } from './scene/material.js';
export { Mesh, type MeshOptions, type PrimitiveMode, type Style, type VertexData } from './scene/mesh.js';
export { MaterialMulti, ShadersMulti, SurfaceMulti } from './scene/multi.js';
export { Node } from './scene/node.js';
export { NodePath } from './scene/node-path.js';
export { Object3D, type Object3DOptions } from './scene/object-3d.js';
export { PhongMaterial, type PhongMaterialOptions, type PhongPreset } from './scene/phong-material.js';
export { memoryUsage, Scene, type SceneOptions } from './scene/scene.js';
export { Shaders, type ShadersOptions, type ShaderVariable } from './scene/shaders.js';
export { createBox, createCylinder, createPlane, createSphere, createTorus } from './scene/shapes.js';
export { Surface, type SurfaceOptions } from './scene/surface.js';
export { Texture, type TextureOptions } from './scene/texture.js';
export type { ToneMapper } from './shading/tone-mapping.js';
export { type BatchEntry, type BatchHooks, renderModels } from './studio/batch.js';
export { createGroundShadow } from './studio/ground-shadow.js';
export { inspectModel, type ModelInfo } from './studio/inspect-model.js';
export type { OutputFormat, RenderModelOptions } from './studio/job-options.js';
export type { Output } from './studio/pass-files.js';
export { type RenderModelResult, renderModel } from './studio/render-model.js';
export type { ViewName } from './studio/views.js';
export type { Hit } from './trace/hit.js';
export type { TreeWork } from './trace/mesh-tree.js';
export {
  type Hits,
  occluded,
  occludedMany,
  pick,
  prepareRays,
  type Ray,
  type RayLimits,
  type Rays,
  raycast,
  raycastMany,
} from './trace/queries.js';
export { type TraceResult, trace } from './trace/trace.js';
export type { PathOptions, TraceOptions, TraceProgress } from './trace/trace-options.js';
export type { ViewEvents, ViewPointerEvent } from './view/events.js';
export type { OrbitControls } from './view/orbit-controls.js';
export type { ViewStatistics } from './view/statistics.js';
export { View } from './view/view.js';
export type { Refine, ViewOptions } from './view/view-options.js';
