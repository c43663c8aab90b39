# `make train` runs this file. docs/training.md lists every key. Paths count from this folder.
out: ../out/experiment
renders: ../out/de

# As it stands, this trains on renders alone, and its scores are not real ones. Name real frames
# to train two arms, real only against pretrain then fine-tune, and to have them compared.
# real: ../data/my-roads        # from `signstage data import`, or any YOLO set
# exam: ../data/other-roads     # default: the test split of `real`
# arms: [real, pretrain, library]

model: yolov8s
seeds: 3
