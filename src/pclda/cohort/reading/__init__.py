"""From a user's file to a data set, in one pass: text, cells, layout, roles, labels, values.

No step goes back on an earlier one. What a step cannot tell, it adds to the `doubts`, and goes on with the likelier
answer, so that one refusal has them all.
"""
