"""What every section is told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    seeds: int = 3
    short: bool = False  # a check that the section works; its figures mean little
    float32: bool = False  # act as a machine without native bfloat16

    @property
    def each_seed(self) -> range:
        return range(1, self.seeds + 1)

    def steps(self, full: int) -> int:
        return max(10, full // 40) if self.short else full
