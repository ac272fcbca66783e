/** Tensors that the server sent as base64, and small pictures of them. */

/**
 * @param {{shape: number[], float32: string}} packed
 * @returns {{shape: number[], values: Float32Array}} The values in row-major order.
 */
export function unpack({ shape, float32 }) {
  const text = atob(float32);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return { shape, values: new Float32Array(bytes.buffer) };
}

/**
 * One pixel for each value. CSS gives the canvas its size, with `image-rendering: pixelated`.
 * @param {HTMLCanvasElement} canvas
 * @param {ArrayLike<number>} values
 * @param {number} width Values per row.
 * @param {(value: number) => import("./colors.js").Rgb} scale
 */
export function paintPixels(canvas, values, width, scale) {
  Object.assign(canvas, { width, height: values.length / width });
  const image = new ImageData(canvas.width, canvas.height);
  image.data.fill(255);
  for (let i = 0; i < values.length; i++) image.data.set(scale(values[i]), 4 * i);
  canvas.getContext("2d").putImageData(image, 0, 0);
}
