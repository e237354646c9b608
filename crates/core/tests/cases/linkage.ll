; flags:
$merged = comdat any

@second_name = alias void (), ptr @local

define internal void @local() nounwind {
  ret void
}

define linkonce_odr void @merged() nounwind comdat {
  ret void
}

define hidden void @"odd name"() nounwind section ".text.startup" align 64 {
  ret void
}

define available_externally void @not_emitted() nounwind {
  ret void
}
