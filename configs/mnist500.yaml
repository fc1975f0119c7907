# The experiment of the Implicit Memory paper (Ma et al. 2021): train on MNIST's first 500 images,
# test on its 10,000 test images, and test again under pixel noise and rotation.
#
# MNIST is downloaded from OpenML once. With `--data-dir`, the files train500 and test in that
# folder take its place.
datasets:
  - path: openml:554
    name: mnist500
    train: [1, 500]
    test: [60001, 70000]
    local: {path: train500, test: test}
models:
  - {model: implicit_memory, params: {image_shape: [28, 28]}}
  - name: own_class  # the paper's way of training the routing
    model: implicit_memory
    params: {image_shape: [28, 28], routing: own_class}
  - name: no_blur_or_shift  # without our two aids for images
    model: implicit_memory
    params: {image_shape: [28, 28], blur: 0, shift: 0}
  - name: nearest_by_angle  # the paper's baseline
    model: sklearn.neighbors.KNeighborsClassifier
    params: {n_neighbors: 1, metric: cosine}
  - knn
  - mlp
noise:
  - {kind: uniform, levels: [64, 128, 192, 256, 384], clip: [0, 255]}
  - {kind: rotation, levels: [30, 60, 90, 135, 180, 225, 270, 300, 330], image_shape: [28, 28]}
stats: {control: implicit_memory}
