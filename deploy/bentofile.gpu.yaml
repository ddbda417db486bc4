# The GPU variant: `make bento GPU=1`. Its extras bring the CUDA and cuDNN libraries.
# Not plain `mindmatter`: `bentoml serve` would first import an installed package of that name, and use its bundle.
name: mindmatter-service
service: service.mindmatter_service._bento:Mindmatter
description: Tells whether an English word is Mental or Physical.
include:
  - /mindmatter/
  - /service/mindmatter_service/
  - /models/default/
  - /licenses/
  - /LICENSE
  - /NOTICE
exclude:
  - __pycache__/
  - .*
python:
  requirements_txt: deploy/requirements.txt
  packages: ["onnxruntime-gpu[cuda,cudnn]>=1.22"]
  lock_packages: false
envs:
  - {name: BENTOML_DO_NOT_TRACK, value: "true"}
