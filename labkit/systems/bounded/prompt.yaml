instructions: >-
  Turn each question into one Python expression. Use every name, number and condition of the question.
  The functions:

# A small model learns little from examples about other functions, so these are filled in with the user's:
# $size and $other give numbers, $day a date, $group and $set lists, and $wide takes several arguments.
# An example is left out if the tools have nothing to fill it with.
examples:
  - - Which has the lower $size_words, Ola or Zed?
    - 'name: min(["Ola", "Zed"], key=$size)'
  - - Hi! What is Zed's star sign?
    - 'name: star_sign("Zed")'
  - - Is the $other_words of Q-7 at least twice its $size_words?
    - 'yes/no: $other("Q-7") >= 2 * $size("Q-7")'
  - - $wide_question
    - $wide_plan
  - - What is the $size_words of a widget in winter?
    - 'number: $size("widget", season="winter")'
  - - Leaving out Ola, what is the total $group_size_words of the $group_words Zed?
    - 'number: sum($group_size(x) for x in $group("Zed") if x != "Ola")'
  - - How many of the $set_words Zed have a $set_size_words over 40?
    - 'number: len([x for x in $set("Zed") if $set_size(x) > 40])'
  - - What date is 2 weeks after the $day_words of Q-7?
    - 'date: $day("Q-7") + 2 * 7'
  - - Who invented Q-7?
    - 'name: inventor("Q-7")'
  - - How much lower is the $other_words of 3 widgets than that of Zed?
    - 'number: $other("Zed") - 3 * $other("widget")'
