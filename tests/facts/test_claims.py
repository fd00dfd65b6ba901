"""What the analyses say of small random functions holds on every input."""

from behaviour.claims import check_claims
from behaviour.programs import random_module


def test_every_claim_holds():
    made = check_claims(random_module(range(400), small=True))
    assert len(made) == 17
    assert min(made.values()) >= 20, made
