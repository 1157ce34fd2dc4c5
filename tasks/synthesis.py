"""The stages of a synthesis, as tasks."""

from nncore import stages
from tasks.stage import stage

build_samples = stage("build samples")(stages.build_samples)
score_samples = stage("score samples")(stages.score_samples)
synthesise_structure = stage("synthesise structure")(stages.synthesise_structure)
train = stage("train")(stages.train)
verify = stage("verify")(stages.verify)
finish = stage("train on all days")(stages.finish)
