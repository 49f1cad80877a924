run "create" {}

run "change_nothing" {
  variables {
    before = run.create.versions
  }

  assert {
    condition     = output.versions == var.before
    error_message = "An apply with nothing to do wrote a value."
  }
}

run "rotate" {
  variables {
    pin    = 2
    before = run.change_nothing.versions
  }

  assert {
    condition     = alltrue([for i, version in output.versions : version != var.before[i]])
    error_message = "The new password did not reach every object."
  }
}
