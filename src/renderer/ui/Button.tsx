import type { ComponentProps, ReactNode } from 'react'

type Props = { look?: 'primary' | 'danger' | 'quiet'; onClick: () => unknown } & Omit<
  ComponentProps<'button'>,
  'onClick'
>

/** Never submits its form, and takes a double click as one: the second could hit what has moved into its place. */
export function Button({ look, onClick, ...button }: Props): ReactNode {
  return (
    <button
      type="button"
      className={`button ${look ?? ''}`}
      onClick={({ detail }) => detail < 2 && onClick()}
      {...button}
    />
  )
}
