# The GPU variant: `make bento GPU=1`.
# Not plain `mindmatter`: `bentoml serve` would first import an installed package of that name, and use its bundle.
name: mindmatter-service
service: service.mindmatter_service._bento:Mindmatter
description: Tags English words, alone or in their sentences.
include:
  - /mindmatter/
  - /service/mindmatter_service/
  - /models/default/
  - /models/linker/
  - /licenses/
  - /LICENSE
  - /NOTICE
exclude:
  - __pycache__/
  - .*
python:
  requirements_txt: deploy/requirements.gpu.txt
  lock_packages: false
envs:
  - {name: BENTOML_DO_NOT_TRACK, value: "true"}
